"""What a late return costs, in cents."""

GRACE_DAYS = 2
CENTS_A_DAY = 50


def late_fee(due, returned):
    """The first two late days are free, and each one after them costs 50 cents."""
    days_late = returned.day - due.day
    return max(days_late - GRACE_DAYS, 0) * CENTS_A_DAY
