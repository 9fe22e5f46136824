use belay_base::blocking;
use belay_engine::{CommandOutput, FileEncoding, FileProblems, JobInfo, JobOutput, Result, Workspace};

use crate::connection::Caller;
use crate::replies::{Existence, FileContent, FileList, ImageUrl, SUCCESS, Success};
use crate::table::*;

const MAX_MENTIONS: usize = 30;

pub(crate) async fn fs_read_file(workspace: Workspace, FsReadFile { path }: FsReadFile) -> Result<FileContent> {
    Ok(FileContent { content: workspace.read_file(&path).await? })
}

pub(crate) async fn fs_write_file(workspace: Workspace, FsWriteFile { path, content }: FsWriteFile) -> Result<Success> {
    workspace.write_file(&path, &content).await.map(|()| SUCCESS)
}

pub(crate) async fn fs_list_files(
    workspace: Workspace,
    FsListFiles { path, pattern }: FsListFiles,
) -> Result<FileList> {
    Ok(FileList { files: workspace.list_files(&path, pattern.as_deref()).await? })
}

pub(crate) async fn fs_exists(workspace: Workspace, FsExists { path }: FsExists) -> Result<Existence> {
    Ok(Existence { exists: workspace.exists(&path).await? })
}

pub(crate) async fn fs_mkdir(workspace: Workspace, FsMkdir { path }: FsMkdir) -> Result<Success> {
    workspace.make_dir(&path).await.map(|()| SUCCESS)
}

pub(crate) async fn fs_read_image(workspace: Workspace, FsReadImage { path }: FsReadImage) -> Result<ImageUrl> {
    Ok(ImageUrl { url: workspace.read_image(&path).await? })
}

pub(crate) async fn fs_problems(workspace: Workspace, FsProblems { path }: FsProblems) -> Result<FileProblems> {
    workspace.problems(&path).await
}

pub(crate) async fn fs_encoding_get(
    workspace: Workspace,
    FsEncodingGet { path }: FsEncodingGet,
) -> Result<FileEncoding> {
    workspace.encoding(&path).await
}

pub(crate) fn fs_encoding_set(workspace: Workspace, FsEncodingSet { path, encoding }: FsEncodingSet) -> Result<()> {
    workspace.set_file_encoding(&path, encoding.as_deref())
}

pub(crate) fn fs_default_encoding_set(
    workspace: Workspace,
    FsDefaultEncodingSet { encoding }: FsDefaultEncodingSet,
) -> Result<()> {
    workspace.set_default_encoding(encoding.as_deref())
}

pub(crate) async fn mention_index(caller: Caller, _: MentionIndex) -> Result<()> {
    let paths = caller.workspace().await?.paths().await?;
    caller.connection.keep_paths(paths);
    Ok(())
}

pub(crate) async fn mention_find(caller: Caller, MentionFind { query }: MentionFind) -> Result<Option<Vec<String>>> {
    let Some(paths) = caller.connection.paths_of(&caller.workspace().await?) else { return Ok(None) };
    blocking(move || Ok(Some(paths.find(&query, MAX_MENTIONS)))).await
}

pub(crate) async fn exec_command(
    workspace: Workspace,
    ExecCommand { command, cwd }: ExecCommand,
) -> Result<CommandOutput> {
    workspace.exec(&command, cwd.as_deref()).await
}

pub(crate) fn job_list(workspace: Workspace, _: JobList) -> Result<Vec<JobInfo>> {
    Ok(workspace.jobs())
}

pub(crate) fn job_read(workspace: Workspace, JobRead { id }: JobRead) -> Result<JobOutput> {
    workspace.job_output(&id)
}

pub(crate) async fn job_stop(workspace: Workspace, JobStop { id }: JobStop) -> Result<()> {
    workspace.stop_job(&id).await
}

pub(crate) async fn job_open_port(workspace: Workspace, JobOpenPort { id, port }: JobOpenPort) -> Result<String> {
    workspace.open_job_port(&id, port).await
}
