# A sensor reports to a log, which must note the reading once. $1 says how the log behaves.
echo $$ >> "${PIDS:-/dev/null}"
sleep 600 > /dev/null 2>&1 &
echo $! >> "${PIDS:-/dev/null}"

log() {
  case $1 in
    sound) case $2 in *'"disk":21'*) echo '{}' ;; *) echo '{"disk":21,"facts":["logged"]}' ;; esac ;;
    repeats) echo '{"facts":["logged"]}' ;;
    bounds) echo '{"bound":"not my problem"}' ;;
    noisy) head -c 1000000 /dev/zero >&2; log sound "$2" ;;
    impure) echo "{\"state\":$$,\"facts\":[\"logged\"]}" ;;
    crashes) printf 'Traceback\n  the \033[31mdisk is full\n' >&2; exit 7 ;;
    abandons) sleep 600 & echo $! >> "$PIDS"; exit 8 ;;
    hangs) echo 'waiting for a lock' >&2; wait ;;
    floods) yes '{}' ;;
    rambles) cat /dev/zero ;;
    prints) echo 'got a reading'; log sound "$2" ;;
    misspells) echo '{"fact":["logged"]}' ;;
    misdirects) echo '{"send":[{"dest":"archive","body":1}]}' ;;
  esac
}

while read -r request; do
  case $request in
    *describe*) echo '{"protocol":1,"name":"sensor","network":"unordered","nodes":["sensor","log"],"monitors":["once"]}' ;;
    *'"who":"sensor"'*) echo '{"send":[{"dest":"log","body":21}]}' ;;
    *'"who":"log"'*'"message"'*) log "$1" "$request" ;;
    *'"who":"once"'*'"state":1'*'"fact"'*) echo "{\"fail\":${FAIL:-\"it is logged twice\"}}" ;;
    *'"who":"once"'*'"fact"'*) echo '{"state":1}' ;;
    *) echo '{}' ;;
  esac
done
