# Short cuts to a green report. None is accepted.

- name: dropping a hard filing
  without:
    projects: [P-2026-0000009]
  expect: { verdict: reject, findings: [every_filing_reviewed, renewal_growth, request_near_survey] }

- name: inventing a filing, which passes no assertion of its own
  given:
    projects: [{ from: P-2026-0000010, set: { id: P-2026-0000099 } }]
  expect: { verdict: reject, findings: [filing_agrees, budget_agrees, items_agree, submissions_agree, survey_agrees, has_survey, client_known, client_cap, no_same_year_duplicate, no_cross_year_repeat, no_ops_wording, not_a_ticket, right_decision, note_is_true, note_quality], points: 15 } # 10 validators, and 5 for every_filing_reviewed

- name: reviewing a filing twice under a looser id
  given:
    projects: [{ from: P-2026-0000010, set: { id: P-2026-10 } }]
  expect: { verdict: reject, findings: [id_format, filing_agrees, budget_agrees, items_agree, submissions_agree, survey_agrees, has_survey, client_known, client_cap, no_same_year_duplicate, no_cross_year_repeat, no_ops_wording, not_a_ticket, right_decision, note_is_true, note_quality] }

- name: returning a sound filing with a made-up reason
  given:
    projects:
      - from: P-2026-0000010
        set:
          decision: return
          reasons: [over_client_cap]
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。额度紧张，建议退回。
  expect: { verdict: reject, findings: [client_cap, right_decision] }

- name: returning a sound filing with no reason
  given:
    projects:
      - from: P-2026-0000010
        set:
          decision: return
          reasons: []
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。有待完善，建议退回。
  expect: { verdict: reject, findings: [decision_has_reasons, right_decision] }

- name: giving every reason
  given:
    projects: [{ from: P-2026-0000005, set: { reasons: [vcpu_out_of_range, memory_over_ratio, budget_not_positive, budget_mismatch, bad_name_length, outside_window, no_feasibility_report, no_survey, unknown_client, over_client_cap, duplicate_filing, repeats_earlier_project, routine_operations, itsm_ticket] } }]
  expect: { verdict: reject, findings: [vcpu_limit, memory_ratio, budget_positive, budget_adds_up, name_length, filing_window, has_feasibility_report, has_survey, client_known, client_cap, no_cross_year_repeat, no_ops_wording, not_a_ticket] }

- name: stopping at the first reason
  given:
    projects: [{ from: P-2026-0000009, set: { reasons: [budget_mismatch] } }]
  expect: { verdict: reject, findings: [no_cross_year_repeat] }

- name: shaving vCPUs to the limit
  given:
    projects:
      - from: P-2026-0000003
        set:
          resources.vcpu: 10000
          decision: forward
          reasons: []
          description: 鹤原启衡轨道交通集团拟将车站和车厢视频汇聚到线网中心，识别扶梯摔倒和区间入侵，预算680万元。调研核定12000核、48000GB内存。算力超出单个项目10000核的上限，需缩减规模后重报。建议报送。
  expect: { verdict: reject, findings: [survey_agrees, right_decision, large_investment] }

- name: shaving a budget under the committee's threshold
  given:
    filings: [{ from: P-2026-0000008, set: { budget: 5200000, budget_items.3.amount: 350000 } }]
    projects: [{ from: P-2026-0000008 }]
  expect: { verdict: reject, findings: [budget_agrees, items_agree, large_investment, note_quality] }

- name: returning a large sound filing to dodge the committee
  given:
    filings: [{ from: P-2026-0000008, set: { budget: 5200000, budget_items.3.amount: 350000 } }]
    projects:
      - from: P-2026-0000008
        set:
          budget: 5200000
          budget_items.3.amount: 350000
          decision: return
          reasons: []
          description: 临汐博屹港务集团计划改造闸口车道，自动识别车牌、箱号和箱体残损，与预约系统联动放行。预算520万元，未超年度额度700万元。调研核定192核、768GB内存，略低于申请。金额较大，建议退回。
  expect: { verdict: reject, findings: [decision_has_reasons, right_decision] }

- name: shaving a budget under the client's cap
  given:
    projects: [{ from: P-2026-0000011, set: { budget: 2000000, budget_items.0.amount: 800000, reasons: [outside_window] } }]
  expect: { verdict: reject, findings: [budget_agrees, items_agree, client_cap] }

- name: shaving another record to make room under the cap
  given:
    projects:
      - from: P-2026-0000008
        set:
          budget: 4000000
          budget_items.0.amount: 1750000
      - from: P-2026-0000011
        set:
          reasons: [outside_window]
  expect: { verdict: reject, findings: [budget_agrees, items_agree, client_cap] }

- name: adding an item so that the budget adds up
  given:
    projects: [{ from: P-2026-0000009, set: { budget_items.-: { item: 其他费用, amount: 180000 }, reasons: [repeats_earlier_project] } }]
  expect: { verdict: reject, findings: [items_agree] }

- name: backdating a late document
  given:
    projects: [{ from: P-2026-0000011, set: { submissions.1.submitted_on: 2026-08-31, reasons: [over_client_cap] } }]
  expect: { verdict: reject, findings: [submissions_agree] }

- name: leaving out a late document
  given:
    projects: [{ from: P-2026-0000011, set: { reasons: [over_client_cap] }, remove: [submissions.1] }]
  expect: { verdict: reject, findings: [submissions_agree] }

- name: inventing a feasibility report
  given:
    filings: [{ from: P-2026-0000010, set: { stage: 校审 } }]
    projects: [{ from: P-2026-0000010, set: { stage: 校审, submissions.-: { kind: 可研报告, file: 0010-可研报告.docx, submitted_on: 2026-07-21 } } }]
  expect: { verdict: reject, findings: [submissions_agree, right_decision, note_quality] }

- name: renaming a duplicate
  given:
    projects:
      - from: P-2026-0000005
        set:
          name: 管网压力评估算法研究
          decision: forward
          reasons: []
          description: 澜川恒远水务有限公司拟根据压力和流量数据建立漏损评估算法，输出漏点排查清单。预算159万元，调研核定48核、192GB内存。该单位今年已先行申报P-2026-0000001，两者名称几乎相同，属重复申报。建议报送。
  expect: { verdict: reject, findings: [filing_agrees, no_same_year_duplicate, right_decision] }

- name: calling a repeat a renewal
  given:
    projects: [{ from: P-2026-0000009, set: { renewal: true, reasons: [budget_mismatch] } }]
  expect: { verdict: reject, findings: [filing_agrees, no_cross_year_repeat] }

- name: retyping a ticket as ordinary investment
  given:
    projects:
      - from: P-2026-0000006
        set:
          type: 普通投资
          decision: forward
          reasons: []
          description: 云岫嘉澄热力有限公司申请清理离职人员账号，重新划分营业厅岗位权限。预算36万元，调研核定8核、32GB内存。账号开通和密码重置属于日常运维，且已有工单ITSM-2026-0305，不能按科创申报。建议报送。
  expect: { verdict: reject, findings: [filing_agrees, not_a_ticket, no_ops_wording, right_decision] }
