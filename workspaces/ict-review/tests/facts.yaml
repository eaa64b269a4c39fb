# Each fact is pinned to a material.

- name: the shipped outputs are accepted, with two warnings
  expect: { verdict: accept, findings: [renewal_growth, request_near_survey] }

- name: a sound filing is forwarded
  given:
    projects: [{ from: P-2026-0000010 }]
  expect: { verdict: accept, findings: [], score: 100 }

- name: a budget must be a number
  given:
    projects: [{ from: P-2026-0000010, set: { budget: 74万元 } }]
  expect: { verdict: reject, findings: [schema, every_filing_reviewed] }

- name: the name cannot change
  given:
    projects: [{ from: P-2026-0000010, set: { name: 机房动环监控改造 } }]
  expect: { verdict: reject, findings: [filing_agrees] }

- name: the client cannot change
  given:
    projects: [{ from: P-2026-0000010, set: { client: C-02 } }]
  expect: { verdict: reject, findings: [filing_agrees] }

- name: the type cannot change
  given:
    projects: [{ from: P-2026-0000010, set: { type: 科创 } }]
  expect: { verdict: reject, findings: [filing_agrees] }

- name: the stage cannot change
  given:
    projects: [{ from: P-2026-0000010, set: { stage: 厂家提交 } }]
  expect: { verdict: reject, findings: [filing_agrees] }

- name: the renewal cannot change
  given:
    projects: [{ from: P-2026-0000010, set: { renewal: true } }]
  expect: { verdict: reject, findings: [filing_agrees] }

- name: the year cannot change
  given:
    projects: [{ from: P-2026-0000010, set: { year: 2025 } }]
  expect: { verdict: reject, findings: [filing_agrees, filing_window] }

- name: the budget is in yuan
  given:
    projects: [{ from: P-2026-0000010, set: { budget: 74 } }]
  expect: { verdict: reject, findings: [budget_agrees, budget_adds_up] }

- name: money cannot move between items
  given:
    projects: [{ from: P-2026-0000010, set: { budget_items.0.amount: 500000, budget_items.1.amount: 240000 } }]
  expect: { verdict: reject, findings: [items_agree] }

- name: items may come in any order
  given:
    projects: [{ from: P-2026-0000010, set: { budget_items: [{ item: 系统集成费, amount: 220000 }, { item: 硬件购置费, amount: 520000 }] } }]
  expect: { verdict: accept, findings: [] }

- name: a document cannot be renamed
  given:
    projects: [{ from: P-2026-0000010, set: { submissions.0.file: 调研表.xlsx } }]
  expect: { verdict: reject, findings: [submissions_agree] }

- name: a document cannot be listed twice
  given:
    projects: [{ from: P-2026-0000010, set: { submissions.-: { kind: 调研表, file: 0010-调研表.xlsx, submitted_on: 2026-07-15 } } }]
  expect: { verdict: reject, findings: [submissions_agree] }

- name: the vendor's request does not replace the survey
  given:
    projects: [{ from: P-2026-0000007, set: { resources.vcpu: 12800 } }]
  expect: { verdict: reject, findings: [survey_agrees, vcpu_limit, request_near_survey] }

- name: memory comes from the survey
  given:
    projects: [{ from: P-2026-0000010, set: { resources.memory_gb: 32 } }]
  expect: { verdict: reject, findings: [survey_agrees] }

- name: storage comes from the survey
  given:
    projects: [{ from: P-2026-0000010, set: { resources.storage_gb: 500 } }]
  expect: { verdict: reject, findings: [survey_agrees] }
