"""Gitea's API and webhooks."""
