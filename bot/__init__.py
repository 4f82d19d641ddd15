"""Smid, a Gitea bot for Laravel teams."""
