# Input: the command's process id, then a line once it has ended. If the input closes before that, the sender is gone.
read -r leader || exit
while read -r line; do
    [ "$line" = gently ] || exit
    seconds='1 2 3 4 5'
done
# After the line `gently`, the processes are interrupted first, and get some seconds to clean up.
[ -z "$seconds" ] || kill -s INT -- "-$leader"
for _ in $seconds; do
    kill -s 0 -- "-$leader" && sleep 1
done
kill -s KILL -- "-$leader"
# On Linux, also those that left the group. Twice, since one may have forked meanwhile.
for _ in 1 2; do
    for file in $(grep -lzxF -e "$MARK" /proc/[0-9]*/environ); do
        file=${file#/proc/}
        kill -s KILL "${file%/environ}"
    done
done
# A second try, since a process that is being killed may finish one more write.
[ -z "$SCRATCH" ] || rm -rf -- "$SCRATCH" || { sleep 1; rm -rf -- "$SCRATCH"; }
[ -z "$PLACEHOLDER" ] || { flock -w 1 9 && rmdir -- "$PLACEHOLDER"; } 9<"$PLACEHOLDER"
