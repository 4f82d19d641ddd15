"""Every size and rate past which Smid refuses. docs/configuration.md lists them for operators."""

WEBHOOK_BYTES = 5 * 1024 * 1024
REQUEST_CHARACTERS = 50_000
EXACT_REQUEST_WORDS = 1500  # a longer text is a specification or a log, not an exact edit
REPLACEMENTS = 100
FILE_BYTES = 1024 * 1024
SEARCHED_FILE_BYTES = 20 * 1024 * 1024  # for what a rename leaves behind
REPOSITORY_FILES = 100_000
DIFF_BYTES = 512 * 1024
DIFF_FILES = 200

# Requests, and the seconds in which they may be made.
PER_PERSON = ((300, 600),)
PER_THREAD = ((60, 600), (200, 24 * 3600))
REPOSITORY_GIGABYTES = 5
REVIEW_FILES = 300
ATTACHMENT_BYTES = 10 * 1024 * 1024
ATTACHMENTS = 3

# The API and the dashboard, for each web process.
CALLS_AT_ONCE = 16
CALLS_PER_PERSON = "1200/minute"
MODEL_CALLS_PER_PERSON = "60/minute"
SIGN_INS_PER_ADDRESS = "60/minute"
REPOSITORIES_PER_SEARCH = 50
SPOKEN_CHARACTERS = 4096
