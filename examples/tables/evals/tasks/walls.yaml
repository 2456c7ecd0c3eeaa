from: master.csv
task_per: wall
scans: redacted
prompt: |
  These are two surveys of the cracks in wall {wall}. Give one row for each crack in each year.

  Each survey numbered the cracks in its own order. Label them as you like, but give a crack the same label
  in both years. A crack stays in its place, though it may grow, and new ones may appear.

  The sheets were filled in outdoors and may hold slips. Where a value cannot be right and it is clear what
  was meant, give what was meant. Copy every other value as it is written, in the units of the form.
grader:
  table:
    key: [year, crack]
    relabel: crack
    columns:
      along: {tolerance: 0.005, unit: m}
      bottom: {unit: cm}
      top: {unit: cm}
      width: {tolerance: 0.05, unit: mm}
      damp: {}
    extra_row_penalty: 0.05
