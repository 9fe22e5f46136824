import { t } from "i18next";
import { ArrowUp, ChevronDown, GitBranch, GitPullRequestArrow } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import { api, type GitStatus } from "../api";
import { refreshApp } from "../app/store";
import { refreshChanges } from "../changes/store";
import { useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { useDraft } from "../kit/drafts";
import { Input } from "../kit/Field";
import { dotted } from "../kit/format";
import { Menu, MenuItem } from "../kit/Menu";
import { Modal } from "../kit/Modal";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { reviewKey } from "./saved";
import type { Git } from "./useGit";

/** `children` is the button that begins a commit. */
export function GitBar({ git, status, children }: { git: Git; status: GitStatus; children: ReactNode }) {
  const running = useChat((chat) => chat.view.running);
  const [isNaming, setNaming] = useState(false);
  const { branch, remote, pullRequestUrl: url } = status;
  const name = branch ?? t("no branch");
  const push = () => git.run(async () => (await api.gitPush()).trim() || t("Pushed."));
  const switchTo = (other: string) =>
    other !== branch && git.run(() => api.gitSwitch({ branch: other, create: false }));
  const beginNaming = () => {
    git.dismiss();
    setNaming(true);
  };
  const trigger = (
    <Button className="shrinks" aria-label={`${t("Git branch")}: ${name}`} disabled={git.isBusy || running}>
      <GitBranch />
      <span className="clip">{name}</span>
      <ChevronDown />
    </Button>
  );
  return (
    <>
      <span className="grow clip dim small git-status" title={describe(status)}>
        {describe(status)}
      </span>
      {git.isBusy && <Spinner />}
      <Menu trigger={trigger}>
        <MenuItem label={t("New branch…")} onSelect={beginNaming} />
        {status.branches.map((each) => (
          <MenuItem key={each} label={each} checked={each === branch} onSelect={() => switchTo(each)} />
        ))}
      </Menu>
      {children}
      {remote !== null && (
        <Button disabled={git.isBusy || branch === null} title={status.upstream ?? remote} onClick={push}>
          <ArrowUp />
          {t("Push")}
        </Button>
      )}
      {url !== null && (
        <IconButton
          icon={GitPullRequestArrow}
          label={t("Open the page for a pull request")}
          onClick={() => report(api.linkOpen({ url }))}
        />
      )}
      {isNaming && <NewBranch onClose={() => setNaming(false)} />}
    </>
  );
}

function describe({ staged, unstaged, untracked, ahead, behind }: GitStatus): string {
  return dotted(
    staged.length > 0 && t("{{count}} staged", { count: staged.length }),
    unstaged.length > 0 && t("{{count}} unstaged", { count: unstaged.length }),
    untracked.length > 0 && t("{{count}} untracked", { count: untracked.length }),
    ahead > 0 && t("{{count}} ahead", { count: ahead }),
    behind > 0 && t("{{count}} behind", { count: behind }),
  );
}

function NewBranch({ onClose }: { onClose: () => void }) {
  const [name, setName] = useDraft(reviewKey("branch"));
  const action = useAction();
  const create = (event: FormEvent) => {
    event.preventDefault();
    action.run(async () => {
      await api.gitSwitch({ branch: name.trim(), create: true }).finally(refreshChanges);
      setName("");
      onClose();
      await refreshApp();
    });
  };
  return (
    <Modal title={t("New branch")} onClose={onClose}>
      <form className="stack" onSubmit={create}>
        <Input
          label={t("Name")}
          hint={t("Uncommitted work comes along.")}
          data-home
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Failed failure={action.failure} />
        <div className="row actions">
          <span className="grow" />
          <Button type="submit" className="primary" disabled={name.trim() === "" || action.busy}>
            {t("Create and switch")}
          </Button>
        </div>
      </form>
    </Modal>
  );
}
