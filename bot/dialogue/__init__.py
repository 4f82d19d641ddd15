"""What a comment means and what it comes to, with no Gitea. Threads, the API and the dashboard share it."""
