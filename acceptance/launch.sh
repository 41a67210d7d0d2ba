# shellcheck shell=bash
# For the scripts beside this file.

# launch NAME CLASS ARGUMENT...
# Builds the tests, and becomes a JVM that runs the class with a new folder under target/NAME and the arguments.
launch() {
  local name=$1 class=$2 run classpath entries entry
  shift 2
  cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
  mvn -B -q -ntp -Dquick -pl acceptance -am test-compile >&2

  mkdir -p "acceptance/target/$(dirname "$name")"
  run=$(mktemp -d "$PWD/acceptance/target/$name-XXXX")
  echo "logs and journals are in $run" >&2

  # Workers start throughout the run, so they get classes that no other build can change.
  mkdir "$run/classes"
  classpath=$run/classes
  IFS=: read -ra entries <<<"$(<acceptance/target/test.classpath)"
  for entry in "${entries[@]}"; do
    if [[ -d $entry ]]; then cp -R "$entry/." "$run/classes"; else classpath+=:$entry; fi
  done

  CLASSPATH=$classpath exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx2g --enable-native-access=ALL-UNNAMED \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=error "dev.sluice.acceptance.$class" "$run" "$@"
}
