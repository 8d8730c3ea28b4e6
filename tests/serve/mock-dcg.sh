#!/bin/sh
# Stands in for `dcg --robot test COMMAND`. The command's first word picks the answer.
[ "$#" = 3 ] && [ "$1 $2" = "--robot test" ] || exit 2
case $3 in
risky*)
	echo '{"decision": "deny", "rule_id": "mock:risky", "reason": "The mock objects.", "severity": "critical"}'
	exit 1
	;;
garbage) echo 'Usage: dcg' ;;
silent) ;;
contradict) echo '{"decision": "deny"}' ;;
crash)
	echo '{"decision": "allow"}'
	exit 3
	;;
hang) exec sleep 30 ;;
*) echo '{"decision": "allow"}' ;;
esac
