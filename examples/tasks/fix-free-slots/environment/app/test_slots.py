import unittest

from slots import free_slots


class FreeSlots(unittest.TestCase):
    def test_one_booking(self) -> None:
        self.assertEqual(free_slots([(10, 11)], 9, 17), [(9, 10), (11, 17)])

    def test_back_to_back(self) -> None:
        self.assertEqual(free_slots([(10, 11), (11, 12)], 9, 17), [(9, 10), (12, 17)])
