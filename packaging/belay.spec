# scripts/installers.js defines the macros that start with belay_, and has laid the files out in belay_root.
# The programs are built and stripped already.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none

Name: belay
Version: %{belay_version}
Release: 1
Summary: %{belay_summary}
License: MIT AND LGPL-2.1-or-later
Requires: bubblewrap, ca-certificates
Recommends: xdg-utils, /usr/bin/ssh, (gnome-keyring or keepassxc or kf6-kwallet)

%description
A model reads, edits and runs commands in a folder that you pick. You approve
what matters, and can undo what it did. Has the window and the command line.

%install
cp -a "%{belay_root}/usr" "%{buildroot}/"

%files
%defattr(-,root,root,-)
/usr/bin/*
%{?belay_has_static:/usr/lib/belay}
/usr/share/applications/*
/usr/share/icons/hicolor/*/apps/*
/usr/share/doc/belay
