"""Smid, a Gitea bot for Laravel teams."""

import os

# The HTTP client of Hugging Face's library overflows on a timeout of more than 24 days, which people set for "never".
if len(os.environ.get("HF_HUB_ETAG_TIMEOUT", "")) > len("999999"):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "999999"
