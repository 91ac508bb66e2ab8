name: rubocop
packages: {system: [rubocop]}
files: ["*.rb", "*.rake", "*.gemspec", "*.ru", Rakefile]
interpreters: [ruby]
config: [.rubocop, ".rubocop*.yml", /.config/rubocop/]
fits: [Ruby]
gives_up: [syntax]
same_as:
  syntax: correctness/syntax-error
  binary-operator-with-identical-operands: correctness/repeated-code
  duplicate-case-condition: correctness/repeated-code
  duplicate-elsif-condition: correctness/repeated-code
  duplicate-hash-key: correctness/repeated-code
  duplicate-methods: correctness/repeated-code
  duplicate-rescue-exception: correctness/repeated-code
  self-assignment: correctness/repeated-code
  format-parameter-mismatch: correctness/broken-format
  interpolation-check: correctness/missing-interpolation
  literal-as-condition: correctness/constant-condition
  safe-navigation-chain: correctness/null-use
  void: correctness/dropped-result
  debugger: bloat/debugger
  unreachable-code: bloat/dead-code
  eval: security/code-injection
  marshal-load: security/unsafe-deserialization
command: |
  cat >~/lint.rb <<'END'
  require 'rubocop'
  BUGS = %w[BinaryOperatorWithIdenticalOperands CircularArgumentReference
            ConstantOverwrittenInRescue Debugger DuplicateCaseCondition DuplicateElsifCondition
            DuplicateHashKey DuplicateMethods DuplicateRescueException EachWithObjectArgument
            EnsureReturn FloatOutOfRange FormatParameterMismatch IneffectiveAccessModifier
            LiteralAsCondition MultipleComparison NextWithoutAccumulator OutOfRangeRegexpRef
            PercentSymbolArray RandOne RegexpAsCondition RescueType ReturnInVoidContext
            SafeNavigationChain SafeNavigationWithEmpty SelfAssignment ShadowedException Syntax
            TrailingCommaInAttributeDeclaration UnmodifiedReduceAccumulator UnreachableCode
            UselessSetterCall Void].map { "Lint/#{_1}" }
  DEFAULTS = RuboCop::ConfigLoader.default_configuration
  DEFAULTS.each { |name, cop| cop['Enabled'] = BUGS.include?(name) if name.include?('/') }

  # Settings may name gems, addresses and cops that this machine lacks.
  RuboCop::ConfigLoader.singleton_class.prepend(Module.new do
    def load_yaml_configuration(path)
      settings = super
      all = (settings['AllCops'] || {}).slice('Exclude')
      parents = Array(settings['inherit_from']).select { File.file?(File.expand_path("../#{_1}", path)) }
      settings.select { |name, _| name.include?('/') && DEFAULTS.key?(name) }
              .merge(settings.slice('inherit_mode'), 'inherit_from' => parents, 'AllCops' => all)
    end
  end)
  RuboCop::TargetRuby.prepend(Module.new { def version = self.class.supported_versions.max })

  class Rdjson < RuboCop::Formatter::BaseFormatter
    def started(_files) = @found = []
    def finished(_files) = output.puts(JSON.generate(columnKind: 'unicodeCodePoints', diagnostics: @found))

    def file_finished(path, offenses)
      offenses.reject(&:disabled?).each do |offense|
        name = offense.cop_name
        is_safe = DEFAULTS[name]&.values_at('Safe', 'SafeAutoCorrect')&.none?(false)
        edits = (offense.corrector&.as_replacements if is_safe) || []
        @found << {message: offense.message.delete_prefix("#{name}: ").lines.first.chomp,
                   code: {value: name.sub(%r{.*/}, '').gsub(/(?<=[a-z])(?=[A-Z])/, '-')},
                   severity: name != 'Lint/Syntax' && %i[warning error].include?(offense.severity.name) ? 'ERROR' : 'INFO',
                   location: {path: path, range: {start: {line: offense.line}}},
                   suggestions: edits.map { |range, text| {text: text, range: span(range)} }}
      end
    end

    def span(range)
      {start: {line: range.line, column: range.column + 1},
       end: {line: range.last_line, column: range.last_column + 1}}
    end
  end
  exit RuboCop::CLI.new.run(%w[--cache false --force-exclusion --raise-cop-error --format Rdjson] + ARGV)
  END
  LANG=C.UTF-8 ruby ~/lint.rb "$@" >~/found
  status=$?
  [ $status -le 1 ] || exit $status
  cat ~/found
