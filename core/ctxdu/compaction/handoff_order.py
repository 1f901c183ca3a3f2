"""The order in which a handoff gives things up. Each entry is the cuts for one kind of item."""

from ctxdu.compaction.handoff_items import Trim

# What is cheapest to find again goes first, and the user's own words last.
FILE_READ = (Trim(1),)
COMMAND = (Trim(2),)
STALE_DOCUMENT = (Trim(0, 300), Trim(4))
EARLIER_REPLY = (Trim(0, 1000), Trim(4))
REPORT = (Trim(1, 150), Trim(3))
NOTE = (Trim(4),)
EARLIER_REQUEST = (Trim(3, 150), Trim(5, 60), Trim(6))
REQUEST_SINCE_GOAL = (Trim(5, 150), Trim(8, 60), Trim(11))
DOCUMENT = (Trim(3, 2500), Trim(7, 600), Trim(10, 150), Trim(12))
DONE_STEP = (Trim(9),)
FILE_EDITED = (Trim(10),)
LAST_WORDS = (Trim(4, 900), Trim(9, 300), Trim(13, 80), Trim(18))
REPLIED_TO = (Trim(4, 1500), Trim(9, 400), Trim(12))
INTRODUCTION = (Trim(14),)
ERROR = (Trim(14),)
PIN = (Trim(10, 400), Trim(14, 40), Trim(19))
OPEN_STEP = (Trim(15),)
DECISION = (Trim(16),)
PLACE = (Trim(17),)
CONSTRAINT = (Trim(20),)
GOAL = (Trim(7, 800), Trim(10, 250), Trim(13, 70), Trim(22))
VITAL = (Trim(13, 70), Trim(21))
STANDING = (Trim(23),)
LATEST_REQUEST = (Trim(7, 1200), Trim(11, 300), Trim(13, 90), Trim(24, 8))
