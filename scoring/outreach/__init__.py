"""Mailing sizes and campaigns. The eligibility rules are the views in sql/outreach/."""
