from calendar import CLOSED

print("closed:", *CLOSED)
