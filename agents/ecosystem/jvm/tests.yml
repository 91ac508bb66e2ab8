rank: 1
marks: pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts
image: java
sources: "*.java"
manifests: pom.xml *.gradle *.gradle.kts gradle.properties libs.versions.toml

version:
  - {in: .java-version /.java-version, find: '^(?:1\.)?(\d+)', says: "Java {{}}"}
  - {in: /.sdkmanrc /.tool-versions, find: '^java[= ]\D*(\d+)', says: "Java {{}}"}
  - {in: build.gradle build.gradle.kts, find: '(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)', says: "Java {{}}"}
  - {in: /.github/workflows/*, find: '\.(?:java|jdk)(?:[-_]versions?)?=(?:1\.)?(8|11|17|21|25)$', take: newest, says: "Java {{}}"}
  - {in: pom.xml, find: '\.(?:release|source|java\.version)=(1[89]|[2-9]\d)$', says: "Java {{}}"}
  - value: "17"
maven:
  - {in: pom.xml, value: maven, says: Maven}
gradle:
  - {in: gradle/wrapper/gradle-wrapper.properties, unless: maven, find: 'gradle-(\d+)\.', value: "gradle={{}}", says: "Gradle {{}}"}
  - {unless: maven, value: gradle}
conda: openjdk={{version}} {{maven}}{{gradle}}
debian: default-jdk-headless maven gradle

registry: |
  [ -z "$REGISTRY_MAVEN" ] || {
    mkdir -p ~/.cache/gradle/init.d
    printf '<settings><mirrors><mirror><id>central</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors></settings>' "$REGISTRY_MAVEN" > ~/.cache/maven.xml
    export MAVEN_SETTINGS="-s $HOME/.cache/maven.xml" MAVEN_ARGS="-s $HOME/.cache/maven.xml" GRADLE_USER_HOME=~/.cache/gradle
    cat > ~/.cache/gradle/init.d/registries.gradle <<END
  def redirect = { repositories -> repositories.withType(MavenArtifactRepository) { if (it.url.scheme == 'https') {
    it.url = it.url.host == 'plugins.gradle.org' ? '${REGISTRY_GRADLE:-$REGISTRY_MAVEN}' : '$REGISTRY_MAVEN'; it.allowInsecureProtocol = true } } }
  beforeSettings { redirect(it.pluginManagement.repositories); redirect(it.dependencyResolutionManagement.repositories) }
  settingsEvaluated { if (it.pluginManagement.repositories.empty) it.pluginManagement.repositories.maven { url = 'https://plugins.gradle.org/m2' } }
  allprojects { redirect(buildscript.repositories); redirect(repositories) }
  END
  }
environment: |
  [ ! -d /usr/lib/jvm/default-java ] || export JAVA_HOME=/usr/lib/jvm/default-java PATH="$PATH:/usr/lib/jvm/default-java/bin:/usr/share/maven/bin"
  [ ! -d /opt/toolchain/lib/jvm ] || export JAVA_HOME=/opt/toolchain/lib/jvm
  export GRADLE_USER_HOME=~/.cache/gradle JAVA_TOOL_OPTIONS="-XX:-UsePerfData -Djava.io.tmpdir=$TMPDIR" \
    MAVEN_OPTS="-Dmaven.repo.local=$HOME/.cache/m2 -XX:TieredStopAtLevel=1 -Xss16m"

setup:
  # Surefire fetches its runner only when it is about to start tests, so it is given a JVM that ends at once.
  - if: maven
    value: |
      mvn --batch-mode --quiet $MAVEN_SETTINGS test-compile
      mvn --batch-mode --quiet $MAVEN_SETTINGS --fail-never test -DargLine=-version -DforkCount=1 >/dev/null 2>&1
  - value: |
      echo 'allprojects { tasks.withType(Test).configureEach { onlyIf { it.classpath.files; false } } }' > "$TMPDIR/fetch.gradle"
      gradle --no-daemon --quiet --init-script "$TMPDIR/fetch.gradle" test
refresh: "true"
test:
  # The last line is what the review shows.
  - if: maven
    value: |
      mvn() { command mvn --batch-mode --offline --fail-at-end $MAVEN_SETTINGS "$@"; }
      mvn test
  - value: |
      echo 'allprojects { tasks.withType(Test).configureEach { afterSuite { suite, result -> if (!suite.parent) println(
        "Tests run: $result.testCount, Failures: $result.failedTestCount, Errors: 0, Skipped: $result.skippedTestCount") } } }' > "$TMPDIR/count.gradle"
      gradle() { command gradle --no-daemon --offline --continue --no-build-cache --init-script "$TMPDIR/count.gradle" "$@"; }
      gradle cleanTest test
declares: '^[ \t]*@(?:Parameterized)?Test\b(?:.*\n){0,4}?.*\bvoid (\w+)\('
skips: '@(?:Disabled|Ignore)\b'
