"""Every size and rate past which Smid refuses. docs/configuration.md lists them for operators."""

WEBHOOK_BYTES = 5 * 1024 * 1024
REQUEST_CHARACTERS = 50_000
FILE_BYTES = 1024 * 1024
REPOSITORY_FILES = 100_000
DIFF_BYTES = 512 * 1024
DIFF_FILES = 200
