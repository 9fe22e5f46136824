import { useApp } from "../app/store";
import { HostDialog } from "./HostDialog";
import { HostQuestions } from "./HostQuestions";
import { Opening } from "./Opening";
import { RemoteFolder } from "./RemoteFolder";
import { useHosts } from "./store";

export function RemoteDialogs() {
  const isPicking = useHosts((store) => store.isPicking);
  const inspected = useHosts((store) => store.inspected);
  const opening = useHosts((store) => store.opening);
  const hasFolder = useApp((app) => Boolean(app.state?.workspace));
  return (
    <>
      {isPicking && <RemoteFolder />}
      {opening !== null && hasFolder && !isPicking && <Opening address={opening} />}
      {inspected !== null && <HostDialog key={inspected} host={inspected} />}
      <HostQuestions />
    </>
  );
}
