#!/usr/bin/env bash
# Writes the made-up tables of docs/daily.md into the current folder.
#
# An account is fraudulent if it is under 40 days old and has a prepaid card, or if it trades with
# an account that has chargebacks. The balance and the country mean nothing.
set -euo pipefail

awk '
function draw(bound) {
  state = state * 16807 % 2147483647
  return int(state / 2147483647 * bound)
}
function transfer(from, to, file) {
  print "a" from ",a" to > file
  if (chargebacks[from] > 0) tainted[to] = 1
  if (chargebacks[to] > 0) tainted[from] = 1
}
BEGIN {
  state = 12345
  old = 1000
  all = 1100
  split("debit credit prepaid", cards)
  split("DE FR IT PL", countries)
  print "source,target" > "transfers.csv"
  print "source,target" > "new-transfers.csv"
  print "id,age_days,card,chargebacks,balance,country,label" > "accounts.csv"
  print "id,age_days,card,chargebacks,balance,country,label" > "new-accounts.csv"

  for (i = 0; i < all; i++) chargebacks[i] = draw(40) == 0 ? 1 + draw(3) : 0
  for (i = 0; i < all; i++) {
    for (j = 1; j <= 2; j++) {
      transfer(i, (i + 1 + draw(old - 101)) % old, i < old ? "transfers.csv" : "new-transfers.csv")
    }
  }
  for (i = 0; i < all; i++) {
    age = 1 + draw(400)
    card = cards[1 + draw(3)]
    label = tainted[i] || (age < 40 && card == "prepaid") ? "fraud" : "ok"
    if (i >= old && i % 2 == 1) label = ""
    row = "a" i "," age "," card "," chargebacks[i] "," draw(9000) "," countries[1 + draw(4)]
    print row "," label > (i < old ? "accounts.csv" : "new-accounts.csv")
  }
  print "id\na17\na450" > "closed.csv"
}'
