title: Injection and other flaws, secrets, and supply-chain risks
finds_vulnerabilities: true
takes_advisories: true
own_rules: .bulkhead/rules
consults_model: true
