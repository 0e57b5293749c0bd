import os

# The project's tests are offline, whatever the terminal that started them was set up for.
os.environ.pop("CALLCHECK_LIVE", None)
