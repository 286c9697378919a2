"""What lies under `verifier.book`: the parts of a workbook file, none of which is trusted."""
