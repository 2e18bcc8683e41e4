"""Output that leaves the workspace: email, files, and tables in other databases."""
