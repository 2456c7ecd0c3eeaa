"""What members are sent."""


def receipt(member, cents):
    return f"{member} paid ${cents // 100}.{cents % 100:02d}."


def reminder(member, cents):
    return f"{member}, you owe ${cents // 100}.{cents % 100:02d}."
