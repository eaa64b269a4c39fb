# Synthetic. Caps are in yuan.
- { id: C-01, name: 澜川恒远水务有限公司, annual_cap: 8000000 }
- { id: C-02, name: 青屿瑞禾燃气有限公司, annual_cap: 6000000 }
- { id: C-03, name: 鹤原启衡轨道交通集团, annual_cap: 15000000 }
- { id: C-04, name: 云岫嘉澄热力有限公司, annual_cap: 4000000 }
- { id: C-05, name: 临汐博屹港务集团, annual_cap: 7000000 }
