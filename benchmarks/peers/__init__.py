"""The scripts that Almoner is measured against. They share no code with it."""
