"""The stated limits on input. Each is well above real use, and input past one is refused."""

FILE_BYTES = 1 << 30
PROJECT_RECORDS = 2_000_000
FIELD_CHARACTERS = 2_000_000
JSON_DEPTH = 64
ZIP_EXPANDED_BYTES = 2 << 30
ZIP_ENTRIES = 20_000
RECORD_CHARACTERS = 16_000_000
# A workbook, unlike any other file, has to be whole in memory.
SHEET_BYTES = 200 << 20
SHEET_CELLS = 5_000_000
API_BODY_BYTES = 1 << 20
API_RECORDS_BYTES = 64 << 20
API_ITEMS = 1000
"""The most decisions or verdicts in one request, and the most items on a page."""
