# No registry of gems is open, so the tests have only those that Debian's Ruby and test runners bring.
rank: 4
marks: Gemfile *.gemspec Rakefile .rspec
image: ruby
sources: "*.rb"
manifests: Gemfile Gemfile.lock *.gemspec
system: ruby rake ruby-minitest ruby-test-unit ruby-rspec
never_installed: gems

test:
  - {in: spec/**/*_spec.rb, value: rspec}
  - in: test/**/*_test.rb test/**/test_*.rb test/**/spec_*.rb
    value: |
      ruby -Ilib -Itest -e 'Dir["test/**/{*_test,test_*,spec_*}.rb"].each { require "./#{_1}" }'
declares: '^[ \t]*(?|def (test_\w+)|(?:it|test|specify) ["''](.+?)["''] do)'
skips: '^\s*(?:skip|pending|omit|xit|xspecify|xdescribe|xcontext)\b'
