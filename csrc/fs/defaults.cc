// The operations that a filesystem need not supply, made of those that it must.
#include <fnmatch.h>

#include <algorithm>

#include "base/error.h"
#include "fs/files.h"

namespace tfcore::fs {

bool FileSystem::Exists(const std::string& path) { return Stat(path).has_value(); }

bool FileSystem::IsDirectory(const std::string& path) {
  const std::optional<FileInfo> info = Stat(path);
  return info && info->is_directory;
}

void FileSystem::MakeDirectories(const std::string& path) {
  std::vector<std::string> missing;
  for (std::string next = path; next.size() > RootLength(next) && !IsDirectory(next);
       next = DirectoryOf(next)) {
    missing.push_back(next);
  }
  for (; !missing.empty(); missing.pop_back()) {
    try {
      MakeDirectory(missing.back());
    } catch (const Error& error) {
      if (error.code() != Code::kAlreadyExists) throw;
      const std::optional<FileInfo> info = Stat(missing.back());
      if (info && !info->is_directory) {
        Fail(Code::kFailedPrecondition, missing.back(), ": Not a directory");
      }
    }
  }
}

void FileSystem::RemoveTree(const std::string& path, Undeleted& undeleted) {
  std::optional<Error> first_error;
  const auto attempt = [&](uint64_t& failures, auto&& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (!first_error) first_error = error;
      ++failures;
      return false;
    }
  };
  std::vector<std::string> directories;
  std::vector<std::string> pending{path};
  while (!pending.empty()) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (!IsTree(next)) {
      // A top that is missing counts as a directory.
      const bool is_file = next != path || Exists(next);
      attempt(is_file ? undeleted.files : undeleted.directories, [&] { RemoveFile(next); });
      continue;
    }
    const bool is_listed = attempt(undeleted.directories, [&] {
      for (const std::string& name : ListDirectory(next)) pending.push_back(JoinPath(next, name));
    });
    if (is_listed) directories.push_back(next);
  }
  for (; !directories.empty(); directories.pop_back()) {
    // In an object store, a directory may vanish with its last file.
    attempt(undeleted.directories, [&] {
      if (Exists(directories.back())) RemoveDirectory(directories.back());
    });
  }
  if (first_error) throw Error(*first_error);
}

std::vector<std::string> FileSystem::Match(const std::string& pattern) {
  const size_t wildcard = pattern.find_first_of("*?[\\");
  if (wildcard == pattern.npos) {
    return Exists(pattern) ? std::vector<std::string>{pattern} : std::vector<std::string>{};
  }
  std::vector<std::string> paths{DirectoryOf(pattern.substr(0, wildcard + 1))};
  for (size_t begin = pattern.rfind('/', wildcard) + 1; begin < pattern.size();) {
    const size_t end = std::min(pattern.find('/', begin), pattern.size());
    const std::string part = pattern.substr(begin, end - begin);
    begin = end + 1;
    if (part.empty()) continue;
    std::vector<std::string> matches;
    for (const std::string& directory : paths) {
      const std::string listed = directory.empty() ? "." : directory;
      if (!IsDirectory(listed)) continue;
      if (part.find_first_of("*?[\\") == part.npos) {
        if (Exists(JoinPath(directory, part))) matches.push_back(JoinPath(directory, part));
        continue;
      }
      for (const std::string& name : ListDirectory(listed)) {
        if (fnmatch(part.c_str(), name.c_str(), 0) == 0) {
          matches.push_back(JoinPath(directory, name));
        }
      }
    }
    paths = std::move(matches);
  }
  return paths;
}

void FileSystem::Copy(const std::string& from, const std::string& to) {
  if (from != to) CopyContents(from, to);
}

void FileSystem::Rename(const std::string& from, const std::string& to) {
  if (from == to) return;
  if (!IsDirectory(from)) {
    Copy(from, to);
    return RemoveFile(from);
  }
  TFC_REQUIRE(!to.starts_with(JoinPath(from, "")), from, " cannot be moved into itself");
  MakeDirectories(to);
  for (const std::string& name : ListDirectory(from)) {
    Rename(JoinPath(from, name), JoinPath(to, name));
  }
  if (Exists(from)) RemoveDirectory(from);
}

bool FileSystem::Link(const std::string& /*from*/, const std::string& /*to*/) { return false; }

bool FileSystem::PrefersDraft(const std::string& /*path*/) { return false; }

}  // namespace tfcore::fs
