"""The "same defect" test that checklist items and review findings share. It is no kind of its own."""
