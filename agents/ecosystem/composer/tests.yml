# No registry of Composer's is open, so the tests have only the project's own code and Debian's PHPUnit.
rank: 4
marks: composer.json
image: php
sources: "*.php"
manifests: composer.json composer.lock
system: php-cli php-xml php-mbstring phpunit composer
never_installed: Composer's packages

# What the scripts of Debian's packages would have done.
environment: |
  command -v php >/dev/null || {
    mkdir -p ~/.local/bin
    ln -s /usr/bin/php[0-9]* ~/.local/bin/php
  }
  [ -d /etc/php/*/cli/conf.d ] && [ -n "$(ls /etc/php/*/cli/conf.d)" ] ||
    export PHP_INI_SCAN_DIR="$(echo /usr/share/php[0-9]*-*/*/ | tr ' ' :)"
  export COMPOSER_HOME=~/.cache/composer

setup: php /usr/bin/composer dump-autoload --dev --quiet --no-scripts --no-plugins
test:
  - {in: phpunit.xml phpunit.xml.dist phpunit.dist.xml, value: 'php /usr/bin/phpunit'}
  - {in: tests/**/*Test.php, value: 'php /usr/bin/phpunit --bootstrap vendor/autoload.php tests'}
declares: '^[ \t]*public function (test\w+)\('
skips: '\bmarkTest(?:Skipped|Incomplete)\('
