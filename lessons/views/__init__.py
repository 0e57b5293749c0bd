"""Pictures that several lessons share, and that rest on a lesson's code."""
