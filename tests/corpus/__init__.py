"""Generated student workbooks with known slips: the verifier's independent judge.

A `Student` has habits, all of them right. `Work` is what that student would type, as formulas with
placeholders. A slip edits the work, a layout writes it into cells, and LibreOffice computes the results.
Nothing here is shared with the verifier, which only `judge` calls.
"""
