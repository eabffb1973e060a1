"""The table of points for other systems: SQL, PMML and a workbook."""
