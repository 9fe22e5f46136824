# Runs its arguments on a machine whose only neighbour serves the folder `far`. The machine itself serves
# `near`. It must be started in new user, network, mount and process namespaces.
set -e
PATH=$PATH:/usr/sbin:/sbin
printf '127.0.0.1 localhost inward.test\n198.51.100.2 listed.test other.test\n' > hosts
mount --bind hosts /etc/hosts
ip link set lo up
python3 -m http.server 80 --directory near 2> near.log > /dev/null &
unshare --net python3 -m http.server 80 --directory far 2> far.log > /dev/null &
far=$!
until grep -q ':0050 ' /proc/self/net/tcp*; do sleep 0.05; done
until [ "$(readlink /proc/$far/ns/net)" != "$(readlink /proc/self/ns/net)" ]; do sleep 0.05; done
until grep -q ':0050 ' /proc/$far/net/tcp*; do sleep 0.05; done
ip link add name near type veth peer name far netns $far
ip address add 198.51.100.1/24 dev near
ip link set near up
nsenter --target $far --net sh -c 'ip address add 198.51.100.2/24 dev far && ip link set far up'
"$@"
