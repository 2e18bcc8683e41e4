"""Computes and renders the reports. The templates in reports/ contain no arithmetic."""
