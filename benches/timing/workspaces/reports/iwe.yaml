format: 1
name: reports
collections:
  reports: { framework: report, from: outputs/reports.json, key: id }
