#!/bin/bash
export LC_ALL=C
list=/app/contacts.txt
score() { "$@" && echo 1 || echo 0; }

contacts=$(tr '[:upper:]' '[:lower:]' <$list | sort -u | paste -sd,)
complete=$(score [ "$contacts" = anton@example.org,mira@example.org,zoe@example.net ])
lower_case=$(score [ "$(grep -c '[A-Z]' $list)" = 0 ])
sorted=$(score sort -c $list)
unique=$(score [ -z "$(sort -f $list | uniq -di)" ])
shares=(0 0.25 0.5 0.75 1)
reward=${shares[complete * (1 + lower_case + sorted + unique)]}

printf '{"reward": %s, "complete": %s, "lower_case": %s, "sorted": %s, "unique": %s}\n' \
  "$reward" "$complete" "$lower_case" "$sorted" "$unique" | tee /logs/verifier/reward.json
