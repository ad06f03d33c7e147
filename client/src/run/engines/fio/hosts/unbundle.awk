# A client prints one document at its end, with every report that it has had. This makes of it what
# a fio of its own would have printed. It fails where there is no report.
function close_document() { if (reports++) print "    }\n  ]\n}" }
!inside && $0 == "{" { inside = 1; next }
!inside { sub(/^<[^>]*> /, ""); if ($0 ~ /^(fio|client)/) print; next }
$0 == "    {" { lines = 0; isSum = 0; next }
$1 == "\"jobname\"" { isSum = $0 ~ /"All clients"/ }
$1 == "\"groupid\"" { isFirst = $3 + 0 == 0 }
$0 !~ /^    },?$/ { entry[++lines] = $0; next }
isSum { next }
{
  if (isFirst) { close_document(); print "{\n  \"jobs\" : [" } else print "    },"
  print "    {"
  for (line = 1; line <= lines; line++) print entry[line]
}
END { close_document(); print "exit " (reports > 1 ? 0 : 1) }
