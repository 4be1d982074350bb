import calendar
import sys

year, month = map(int, sys.argv[1:])
for week in calendar.monthcalendar(year, month):
    if weekend := [day for day in week[5:] if day]:
        print(*weekend)
