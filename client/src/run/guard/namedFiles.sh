# The part of the guard for files that an engine opens by their names, and may delete and make anew.
# No link can lead to such a file, so it is compared with a note of its stamp before and after each
# point. There may be thousands, so all are looked at by one stat and one awk.
#
# In `begin`, NAME lets a file be written. NAME:BYTES lets it be made anew if it is shorter, NAME:any
# lets it be made anew or deleted, and NAME:gone says that the point deletes it.
#
# $named has a line for each way to spell each file or device: NAME|TRAITS|STAMP|PATH and a dot.
# shellcheck disable=SC2030,SC2031 # The commands of each_named run inside its loop.
: "${folder:?}" "${named?}"

notes=$folder/guard/named

# Takes a command, and calls it for each line.
each_named() {
  printf '%s\n' "$named" | while IFS='|' read -r name traits expected path; do
    path=${path%.}
    "$1"
  done
}

# A network file system needs the open to learn of other hosts' writes.
print_if_file() {
  [ -f "$path" ] || return 0
  has_trait local || true <"$path"
  printf '%s\0' "$path"
}

print_type() {
  if has_trait device; then
    if [ "$path" -ef "$folder/$name" ]; then type=device; else type=other; fi
  elif [ -L "$path" ]; then
    type='link'
  elif [ -e "$path" ]; then
    type=present
  else
    type=missing
  fi
  printf 'path|%s|%s|%s|%s|%s\n' "$name" "$traits" "$expected" "$type" "$path"
}

# Takes begin, end or close. Prints for each line NAME|STAMP, or NAME|lost REASON.
judge_named() {
  {
    each_named print_if_file 2>/dev/null |
      TZ=UTC0 LC_ALL=C xargs -0 stat -L -c 'stat|%W|%s %Y %i %y %w|%n' -- 2>/dev/null
    [ ! -e "$notes" ] || sed 's/^/note|/' "$notes"
    [ ! -e "$notes.step" ] || sed 's/^/step|/' "$notes.step"
    each_named print_type
  } | LC_ALL=C awk -F'|' -v when="$1" '
    function from(field,  rest) {
      for (rest = $0; --field; ) rest = substr(rest, index(rest, "|") + 1)
      return rest
    }
    function has(trait) { return index(" " $3 " ", " " trait " ") }
    function isSameFile(isWritten) {
      if (before == "" || now == "") return before == now
      # A first write on an overlay file system gives a file a new time of birth.
      return then[3] "" == part[3] "" && (then[7] then[8] == part[7] part[8] || isWritten && has("overlay"))
    }
    # A file server may set the time of a write a moment after it.
    function isUnchanged() {
      if (!has("written")) return part[1] >= then[1]
      return before == now || !has("local") && part[1] == then[1] && (part[2] - then[2]) ^ 2 <= 9
    }
    function mayRenew() {
      if (!($2 in least)) return before == "" && ($2 in writes)
      return least[$2] ~ /^(any|gone)$/ || before == "" || then[1] < least[$2] + 0
    }
    function findFault() {
      if (has("device")) return when == "begin" && $5 != "device" ? "replaced" : ""
      if ($5 != "missing" && now == "") return $5 == "link" && before == "" ? "link" : "replaced"
      if (when != "begin" && mayRenew()) {
        if (when == "end" && now != "" && ($2 in least) && least[$2] == "gone") return "replaced"
        if (now == "" || isSameFile(1)) return ""
        return $5 == "link" || has("local") && born[path] > 0 && born[path] < began - 1 ? "replaced" : ""
      }
      isWritten = when != "begin" && ($2 in writes)
      if (!isSameFile(isWritten)) return "replaced"
      if (!isWritten && now != "" && !isUnchanged()) return "modified"
      if (when != "begin" || !mayRenew()) return ""
      return $5 == "link" ? "link" : has("written") ? "" : "modified"
    }
    $1 == "stat" { born[from(4)] = $2 + 0; stamp[from(4)] = $3 }
    $1 == "note" { noted[++notes] = $3 }
    $1 == "step" && !began { began = $2; next }
    $1 == "step" { if (split($2, word, ":") > 1) least[word[1]] = word[2]; else writes[$2] }
    $1 == "path" {
      path = from(6)
      before = ++line in noted ? noted[line] : $4
      now = stamp[path]
      split(before, then, " ")
      split(now, part, " ")
      fault = notes && !(line in noted) ? "cannot-open" : before ~ /^lost/ ? then[2] : findFault()
      print $2 "|" (fault == "" ? now : "lost " fault)
    }'
}

# It fails on a full disk, and where a program is missing.
note_named() {
  judge_named "$1" >"$notes.new" &&
    [ "$(grep -c '' "$notes.new")" = "$(printf '%s\n' "$named" | grep -c '')" ] &&
    mv "$notes.new" "$notes"
}

print_uses() {
  has_trait written && [ -f "$path" ] || return 0
  emit path "$name"
  emit_kernel_uses "$path" it
  emit_file_openers "$path" it
}

find_named_fault() {
  sed -n 's/|lost / /p' "$notes"
  [ -e "$folder/guard/begun" ] || return 0
  list_links_of_others
  each_named print_uses | awk -F'\t' '$1 == "path" { name = $2 } $1 == "use" { print name " in-use " $2 }'
}

begin_named() {
  [ -n "$named" ] || return 0
  if { date +%s && printf '%s\n' "$@"; } >"$notes.step" && note_named begin; then
    fault=$(find_named_fault | head -n 1)
  else
    fault="${named%%|*} cannot-open"
  fi
  [ -z "$fault" ] || emit fault "$fault" >"$notes.lost"
}

# The point does not start, so no change from now on is the run's own.
cancel_named() {
  rm -f "$notes.step"
}

end_named() {
  [ -z "$named" ] || { note_named end && rm -f "$notes.step"; }
}

# Prints a line for each name in $named_stamped: the file's stamp, if it is still the run's own.
stamp_named() {
  [ -n "$named" ] || return 0
  { judge_named close && printf '%s\n' "${named_stamped?}"; } | awk -F'|' '
    NF == 1 { print $1 in lost ? "" : stamp[$1]; next }
    $2 ~ /^lost/ { lost[$1] }
    !($1 in stamp) { stamp[$1] = $2 }'
}
