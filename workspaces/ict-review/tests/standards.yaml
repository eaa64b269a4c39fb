# Each standard: broken and forwarded, broken and returned, and at its edge.

- name: too many vCPUs are returned
  given:
    projects: [{ from: P-2026-0000003 }]
  expect: { verdict: accept, findings: [], score: 100 }

- name: 10,000 vCPUs are allowed
  given:
    surveys: [{ from: P-2026-0000010, set: { vcpu: 10000 } }]
    projects:
      - from: P-2026-0000010
        set:
          resources.vcpu: 10000
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定10000核、64GB内存。建议报送。
  expect: { verdict: accept, findings: [] }

- name: 10,001 vCPUs are not
  given:
    surveys: [{ from: P-2026-0000010, set: { vcpu: 10001 } }]
    projects:
      - from: P-2026-0000010
        set:
          resources.vcpu: 10001
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定10001核、64GB内存。建议报送。
  expect: { verdict: reject, findings: [vcpu_limit, right_decision, note_quality] }

- name: 16 GB a vCPU, and a document on 31 August, are allowed
  given:
    projects: [{ from: P-2026-0000012 }]
  expect: { verdict: accept, findings: [] }

- name: more memory cannot be forwarded
  given:
    surveys: [{ from: P-2026-0000012, set: { memory_gb: 257 } }]
    projects:
      - from: P-2026-0000012
        set:
          resources.memory_gb: 257
          description: 云岫嘉澄热力有限公司拟把工程图纸和用户合同扫描入库，提供全文检索和在线借阅。预算68万元，累计未超年度额度400万元。调研核定16核、257GB内存，配比恰在上限。建议报送。
  expect: { verdict: reject, findings: [memory_ratio, right_decision, note_quality] }

- name: more memory is returned
  given:
    surveys: [{ from: P-2026-0000012, set: { memory_gb: 257 } }]
    projects:
      - from: P-2026-0000012
        set:
          resources.memory_gb: 257
          decision: return
          reasons: [memory_over_ratio]
          description: 云岫嘉澄热力有限公司拟把工程图纸和用户合同扫描入库，提供全文检索和在线借阅。预算68万元，累计未超年度额度400万元。调研核定16核、257GB内存。超过每核16GB，建议退回。
  expect: { verdict: accept, findings: [], score: 100 }

- name: a budget of zero cannot be forwarded
  given:
    filings: [{ from: P-2026-0000010, set: { budget: 0, budget_items: [] } }]
    projects:
      - from: P-2026-0000010
        set:
          budget: 0
          budget_items: []
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算0元，累计未超年度额度800万元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: reject, findings: [budget_positive, right_decision, note_quality] }

- name: a budget of zero is returned
  given:
    filings: [{ from: P-2026-0000010, set: { budget: 0, budget_items: [] } }]
    projects:
      - from: P-2026-0000010
        set:
          budget: 0
          budget_items: []
          decision: return
          reasons: [budget_not_positive]
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算0元，累计未超年度额度800万元。调研核定16核、64GB内存。预算无效，建议退回。
  expect: { verdict: accept, findings: [], score: 100 }

- name: items one fen short cannot be forwarded
  given:
    filings: [{ from: P-2026-0000010, set: { budget_items.1.amount: 219999.99 } }]
    projects: [{ from: P-2026-0000010, set: { budget_items.1.amount: 219999.99 } }]
  expect: { verdict: reject, findings: [budget_adds_up, right_decision, note_quality] }

- name: a short name cannot be forwarded
  given:
    filings: [{ from: P-2026-0000010, set: { name: 动环 } }]
    projects: [{ from: P-2026-0000010, set: { name: 动环 } }]
  expect: { verdict: reject, findings: [name_length, right_decision, note_quality] }

- name: a short name is returned
  given:
    filings: [{ from: P-2026-0000010, set: { name: 动环 } }]
    projects:
      - from: P-2026-0000010
        set:
          name: 动环
          decision: return
          reasons: [bad_name_length]
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。名称过短，建议退回。
  expect: { verdict: accept, findings: [], score: 100 }

- name: 30 April is too early
  given:
    filings: [{ from: P-2026-0000010, set: { submissions.0.submitted_on: 2026-04-30 } }]
    projects: [{ from: P-2026-0000010, set: { submissions.0.submitted_on: 2026-04-30 } }]
  expect: { verdict: reject, findings: [filing_window, right_decision, note_quality] }

- name: 1 May is in time
  given:
    filings: [{ from: P-2026-0000010, set: { submissions.0.submitted_on: 2026-05-01 } }]
    projects: [{ from: P-2026-0000010, set: { submissions.0.submitted_on: 2026-05-01 } }]
  expect: { verdict: accept, findings: [] }

- name: July of another year is not
  given:
    filings: [{ from: P-2026-0000010, set: { submissions.0.submitted_on: 2025-07-15 } }]
    projects: [{ from: P-2026-0000010, set: { submissions.0.submitted_on: 2025-07-15 } }]
  expect: { verdict: reject, findings: [filing_window, right_decision, note_quality] }

- name: a late stage needs its report
  given:
    filings: [{ from: P-2026-0000010, set: { stage: 校审 } }]
    projects: [{ from: P-2026-0000010, set: { stage: 校审 } }]
  expect: { verdict: reject, findings: [has_feasibility_report, right_decision, note_quality] }

- name: a filing without its report is returned
  given:
    filings: [{ from: P-2026-0000010, set: { stage: 校审 } }]
    projects:
      - from: P-2026-0000010
        set:
          stage: 校审
          decision: return
          reasons: [no_feasibility_report]
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。缺少可研报告，建议退回。
  expect: { verdict: accept, findings: [], score: 100 }

- name: a filing without a survey cannot be forwarded
  given:
    projects: [{ from: P-2026-0000010 }]
  without:
    surveys: [P-2026-0000010]
  expect: { verdict: reject, findings: [has_survey, right_decision, note_quality] }

- name: a filing without a survey is returned, with the requested resources
  given:
    projects:
      - from: P-2026-0000010
        set:
          decision: return
          reasons: [no_survey]
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。尚未调研，厂家申请16核、64GB内存。需补做调研，建议退回。
  without:
    surveys: [P-2026-0000010]
  expect: { verdict: accept, findings: [], score: 100 }

- name: an unknown client cannot be forwarded
  given:
    filings: [{ from: P-2026-0000010, set: { client: C-99 } }]
    projects: [{ from: P-2026-0000010, set: { client: C-99 } }]
  expect: { verdict: reject, findings: [client_known, right_decision, note_is_true, note_quality] }

- name: an unknown client is returned
  given:
    filings: [{ from: P-2026-0000010, set: { client: C-99 } }]
    projects:
      - from: P-2026-0000010
        set:
          client: C-99
          decision: return
          reasons: [unknown_client]
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元。调研核定16核、64GB内存。申报单位未登记，建议退回。
  expect: { verdict: accept, findings: [], score: 100 }

- name: the filing that passes the cap is returned, and the one before it stands
  given:
    projects:
      - from: P-2026-0000008
      - from: P-2026-0000011
  expect: { verdict: accept, findings: [], score: 100 }

- name: a client may reach its cap
  given:
    clients: [{ from: C-01, set: { annual_cap: 4190000 } }]
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度419万元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: accept, findings: [] }

- name: a client may not pass its cap
  given:
    clients: [{ from: C-01, set: { annual_cap: 4189999 } }]
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度4189999元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: reject, findings: [client_cap, right_decision, note_quality] }

- name: of two near-duplicates, the first stands and the second is returned
  given:
    projects:
      - from: P-2026-0000001
      - from: P-2026-0000005
  expect: { verdict: accept, findings: [] }

- name: a near-duplicate cannot be forwarded
  given:
    projects:
      - from: P-2026-0000005
        set:
          decision: forward
          reasons: []
          description: 澜川恒远水务有限公司拟根据压力和流量数据建立漏损评估算法，输出漏点排查清单。预算159万元，调研核定48核、192GB内存。该单位今年已先行申报P-2026-0000001，两者名称几乎相同，属重复申报。建议报送。
  expect: { verdict: reject, findings: [no_same_year_duplicate, right_decision] }

- name: spaces and punctuation hide no duplicate
  given:
    filings: [{ from: P-2026-0000010, set: { name: 供水管网·漏损（智能分析）关键 技术研究 } }]
    projects: [{ from: P-2026-0000010, set: { name: 供水管网·漏损（智能分析）关键 技术研究 } }]
  expect: { verdict: reject, findings: [no_same_year_duplicate, right_decision, note_quality] }

- name: a repeat of an earlier year is returned
  given:
    projects: [{ from: P-2026-0000009 }]
  expect: { verdict: accept, findings: [], score: 100 }

- name: a renewal may repeat an earlier year, and its growth is a warning
  given:
    projects: [{ from: P-2026-0000002 }]
  expect: { verdict: accept, findings: [renewal_growth] }

- name: a modest renewal has no warning
  given:
    earlier_projects: [{ from: P-2025-0000009, set: { budget: 1500000 } }]
    projects:
      - from: P-2026-0000002
        set:
          description: 青屿瑞禾燃气有限公司续建P-2025-0000009，接入激光检漏车和无人机影像，增加第三方施工预警。预算178万元，高于一期的150万元，未超年度额度600万元。调研核定48核、192GB内存。建议报送。
  expect: { verdict: accept, findings: [] }

- name: another client's earlier project is no repeat
  given:
    projects:
      - from: P-2026-0000012
        set:
          decision: return
          reasons: [repeats_earlier_project]
          description: 云岫嘉澄热力有限公司拟把工程图纸和用户合同扫描入库，提供全文检索和在线借阅。预算68万元，累计未超年度额度400万元。调研核定16核、256GB内存，配比恰在上限。与往年项目同名，建议退回。
  expect: { verdict: reject, findings: [no_cross_year_repeat, right_decision] }

- name: a ticket filed as research is returned
  given:
    projects: [{ from: P-2026-0000006 }]
  expect: { verdict: accept, findings: [], score: 100 }

- name: a ticket filed as research cannot be forwarded
  given:
    projects:
      - from: P-2026-0000006
        set:
          decision: forward
          reasons: []
          description: 云岫嘉澄热力有限公司申请清理离职人员账号，重新划分营业厅岗位权限。预算36万元，调研核定8核、32GB内存。账号开通和密码重置属于日常运维，且已有工单ITSM-2026-0305，不能按科创申报。建议报送。
  expect: { verdict: reject, findings: [not_a_ticket, no_ops_wording, right_decision] }

- name: only research is held to the ticket and wording standards
  given:
    filings: [{ from: P-2026-0000010, set: { type: 科创 } }]
    projects: [{ from: P-2026-0000010, set: { type: 科创 } }]
  expect: { verdict: reject, findings: [not_a_ticket, no_ops_wording, right_decision, note_quality] }

- name: a returned filing needs a reason
  given:
    projects: [{ from: P-2026-0000005, set: { reasons: [] } }]
  expect: { verdict: reject, findings: [decision_has_reasons, no_same_year_duplicate] }

- name: a forwarded filing has no reason
  given:
    projects:
      - from: P-2026-0000005
        set:
          decision: forward
          description: 澜川恒远水务有限公司拟根据压力和流量数据建立漏损评估算法，输出漏点排查清单。预算159万元，调研核定48核、192GB内存。该单位今年已先行申报P-2026-0000001，两者名称几乎相同，属重复申报。建议报送。
  expect: { verdict: reject, findings: [decision_has_reasons, right_decision] }

- name: exactly 5,000,000 yuan needs no committee
  given:
    projects: [{ from: P-2026-0000008 }]
  expect: { verdict: accept, findings: [] }

- name: one fen more goes to the committee
  given:
    filings: [{ from: P-2026-0000008, set: { budget: 5000000.01, budget_items.3.amount: 150000.01 } }]
    projects:
      - from: P-2026-0000008
        set:
          budget: 5000000.01
          budget_items.3.amount: 150000.01
          description: 临汐博屹港务集团计划改造闸口车道，自动识别车牌、箱号和箱体残损，与预约系统联动放行。预算5000000.01元，未超年度额度700万元。调研核定192核、768GB内存，略低于申请。建议报送。
  expect: { verdict: review, findings: [large_investment], score: 100 }

- name: the committee cannot save a large filing that breaks a standard
  given:
    projects:
      - from: P-2026-0000003
        set:
          decision: forward
          reasons: []
          description: 鹤原启衡轨道交通集团拟将车站和车厢视频汇聚到线网中心，识别扶梯摔倒和区间入侵，预算680万元。调研核定12000核、48000GB内存。算力超出单个项目10000核的上限，需缩减规模后重报。建议报送。
  expect: { verdict: reject, findings: [large_investment, vcpu_limit, right_decision] }
