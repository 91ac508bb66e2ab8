title: What changes when the tests run
runs_tests: true
