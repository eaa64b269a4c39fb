format: 1
name: ict-review
description: >-
  Review the ICT project filings that vendors sent in for 2026. Write one record for each filing:
  its facts as the materials give them, the decision to forward or return it, a reason for each
  standard that it breaks, and a short review note in Chinese. All data is synthetic.
collections:
  projects: { framework: project, from: outputs/projects.json, key: id }
  filings: { framework: filing, from: materials/filings.json, key: id }
  surveys: { framework: survey, from: materials/surveys.csv, key: project_id }
  clients: { framework: client, from: materials/clients.yaml, key: id }
  earlier_projects: { framework: earlier_project, from: materials/earlier_projects.jsonl, key: id }
  tickets: { framework: ticket, from: materials/tickets.csv, key: id }
