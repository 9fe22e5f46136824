import { HostDialog } from "./HostDialog";
import { HostQuestions } from "./HostQuestions";
import { RemoteFolder } from "./RemoteFolder";
import { useHosts } from "./store";

export function RemoteDialogs() {
  const isPicking = useHosts((store) => store.isPicking);
  const inspected = useHosts((store) => store.inspected);
  return (
    <>
      {isPicking && <RemoteFolder />}
      {inspected !== null && <HostDialog key={inspected} host={inspected} />}
      <HostQuestions />
    </>
  );
}
