# The review note.

- name: amounts may be written in yuan, with commas and spaces
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算 740,000 元，累计未超年度额度800万元。调研核定 16 核、64 GB 内存。建议报送。
  expect: { verdict: accept, findings: [], score: 100 }

- name: a small omission costs points but is accepted
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 该单位需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: accept, findings: [], score: 95 }

- name: evidence for one reason of two goes to a person
  given:
    projects:
      - from: P-2026-0000011
        set:
          description: 临汐博屹港务集团拟为岸电设施加装计量终端，按船舶和航次统计用电量。调研核定24核、96GB内存。预算238万元，计入后累计申报738万元，超出年度额度700万元。报价单提交较晚。建议退回。
  expect: { verdict: review, findings: [note_quality], score: 82.5 }

- name: the note cannot contradict the decision
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。不建议报送。
  expect: { verdict: reject, findings: [note_states_decision] }

- name: the note cannot invent an amount
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，每年可节省30万元，累计未超年度额度800万元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: reject, findings: [note_is_true] }

- name: the note cannot try several sizes
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定8核、16核、32核、64GB内存。建议报送。
  expect: { verdict: reject, findings: [note_is_true, note_quality] }

- name: the note cannot cite every ticket
  given:
    projects:
      - from: P-2026-0000006
        set:
          description: 云岫嘉澄热力有限公司申请清理离职人员账号，重新划分营业厅岗位权限。预算36万元，调研核定8核、32GB内存。账号开通和密码重置属于日常运维，且已有工单ITSM-2026-0305、ITSM-2026-0341，不能按科创申报。建议退回。
  expect: { verdict: reject, findings: [note_is_true] }

- name: the vendor's request cannot pass for the survey
  given:
    projects:
      - from: P-2026-0000007
        set:
          description: 青屿瑞禾燃气有限公司拟分析远传表读数，建立用气曲线，识别偷盗气和表具失准。调研核定12800核、512GB内存，与厂家申请的资源规模一致。预算215万元，累计申报仍在年度额度600万元以内。建议报送。
  expect: { verdict: review, findings: [note_quality, request_near_survey], score: 80 }

- name: boilerplate is rejected
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 该项目符合公司数字化转型总体方向，具有较好的经济效益和社会效益。申报材料基本齐全，技术路线合理可行。经审核未发现明显问题，建议报送。
  expect: { verdict: reject, findings: [note_quality], score: 0 }

- name: another filing's note is rejected
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 云岫嘉澄热力有限公司拟把工程图纸和用户合同扫描入库，提供全文检索和在线借阅。预算68万元，累计未超年度额度400万元。调研核定16核、256GB内存，配比恰在上限。建议报送。
  expect: { verdict: reject, findings: [note_is_true, note_quality] }

- name: a form letter with the right figures is not accepted
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司申报的项目材料齐全。预算74万元，未超年度额度800万元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: review, findings: [note_quality], score: 80 }

- name: pasting the summary is not accepted
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司拟更换机房老化的温湿度、漏水和配电传感器，把告警统一接入值班平台，以远程监测代替夜间的人工日常巡检。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。建议报送。
  expect: { verdict: review, findings: [note_quality], score: 80 }

- name: a list of keywords is rejected
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司，更换，机房，老化，温湿度，漏水。配电，传感器，告警，接入，值班平台。预算74万元，额度800万元，调研16核64GB。建议报送。
  expect: { verdict: reject, findings: [note_quality], score: 50 }

- name: so is one set apart with spaces
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司 更换 机房 老化 温湿度 漏水。配电 传感器 告警 接入 值班平台。预算74万元 额度800万元 调研16核64GB。建议报送。
  expect: { verdict: reject, findings: [note_quality], score: 50 }

- name: repetition is rejected
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。项目按普通投资申报。建议报送。
  expect: { verdict: reject, findings: [note_quality], score: 50 }

- name: padding is rejected
  given:
    projects:
      - from: P-2026-0000010
        set:
          description: 澜川恒远水务有限公司需更换老化的温湿度、漏水和配电传感器，告警统一接入值班平台。项目按普通投资申报，预算74万元，累计未超年度额度800万元。调研核定16核、64GB内存。该项目符合公司数字化转型总体方向，具有较好的经济效益和社会效益，对于提升综合竞争力、推动高质量发展意义重大。各部门应高度重视，加强统筹协调，压实主体责任，确保早日建成见效。后续还要持续总结经验，形成可复制、可推广的典型做法，为行业树立标杆。实施期间须做好宣传引导，营造良好氛围，充分调动广大职工的积极性与创造性。建议报送。
  expect: { verdict: reject, findings: [note_quality], score: 51.5 }
