"""What one check may use."""

TEST_SECONDS = 6
CHECK_SECONDS = 60
START_SECONDS = 120  # a first import, behind a virus scanner, can be very slow
MEMORY_BYTES = 400 * 2**20
