//! The page on which a forge starts a pull request.

use url::Url;

/// None for a remote on this machine. An unknown forge gets the form that GitHub, Gitea and Forgejo share.
pub(super) fn page_for(remote: &str, branch: &str) -> Option<String> {
    let remote = match remote.split_once(':') {
        Some((host, path)) if !path.starts_with("//") && host.len() > 1 => Url::parse(&format!("ssh://{host}/{path}")),
        _ => Url::parse(remote),
    };
    let remote = remote.ok().filter(|url| ["http", "https", "ssh", "git"].contains(&url.scheme()))?;
    let (host, is_web) = (remote.host_str()?, remote.scheme().starts_with("http"));
    // Built anew, so that a token in the remote's address is not in it.
    let mut page = Url::parse(&format!("{}://{host}", if is_web { remote.scheme() } else { "https" })).ok()?;
    page.set_port(remote.port().filter(|_| is_web)).ok()?;
    let project = remote.path().trim_matches('/').trim_end_matches(".git");
    if host.contains("gitlab") {
        page.set_path(&format!("{project}/-/merge_requests/new"));
        page.query_pairs_mut().append_pair("merge_request[source_branch]", branch);
    } else if host.contains("bitbucket") {
        page.set_path(&format!("{project}/pull-requests/new"));
        page.query_pairs_mut().append_pair("source", branch);
    } else {
        page.set_path(&format!("{project}/compare"));
        page.path_segments_mut().ok()?.extend(branch.split('/'));
        page.set_query(Some("expand=1"));
    }
    Some(page.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_forge_has_its_page_and_no_page_has_the_remotes_token() {
        for (remote, page) in [
            ("git@github.com:acme/shop.git", Some("https://github.com/acme/shop/compare/fix/%231?expand=1")),
            ("https://me:token@git.example:8443/a/b", Some("https://git.example:8443/a/b/compare/fix/%231?expand=1")),
            (
                "ssh://git@gitlab.example:2222/a/b.git",
                Some("https://gitlab.example/a/b/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2F%231"),
            ),
            ("git@bitbucket.org:a/b.git", Some("https://bitbucket.org/a/b/pull-requests/new?source=fix%2F%231")),
            ("/srv/shop.git", None),
            ("C:\\shop.git", None),
        ] {
            assert_eq!(super::page_for(remote, "fix/#1").as_deref(), page);
        }
    }
}
