# Takes a script of root's part and its arguments. It has relay.sh start that, and passes on its streams.
call=${0%/*}/call-$$
mkdir "$call" && mkfifo "$call/in" "$call/out" "$call/errors" || exit

# The part may not have begun to listen yet, or may be dead.
(sleep 30 && kill $$) </dev/null >/dev/null 2>&1 &
limit=$!
until [ -p "${0%/*}/calls" ]; do sleep 0.05; done
echo "$call $*" >"${0%/*}/calls"
kill $limit

exec 3<&0
cat <&3 2>/dev/null >"$call/in" &
input=$!
cat "$call/errors" >&2 &
cat "$call/out"
kill $input 2>/dev/null
