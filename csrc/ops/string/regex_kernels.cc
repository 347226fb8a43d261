#include "ops/string/map_strings.h"
#include "ops/string/regex.h"

namespace tfcore {
namespace {

void FullMatchWith(KernelContext& ctx, const regex::Program& program) {
  regex::Matcher matcher(program, 0);
  MapStrings<bool>(ctx, [&](std::string_view text) { return matcher.MatchesWhole(text); });
}

void ReplaceWith(KernelContext& ctx, const regex::Program& program, std::string_view replacement) {
  const regex::Rewrite rewrite(replacement);
  // As in RE2, a rewrite that names a group that the pattern lacks replaces nothing.
  if (rewrite.num_groups() > program.num_groups) return ctx.set_output(0, ctx.input(0));
  regex::Matcher matcher(program, rewrite.num_groups());
  const bool all = ctx.attrs().GetBool("replace_global");
  MapStrings<TString>(ctx,
                      [&](std::string_view text) { return rewrite.Apply(matcher, text, all); });
}

regex::Program CompileInput(const KernelContext& ctx) {
  return regex::Compile(ctx.input(1).scalar<TString>("pattern"));
}

void FullMatch(KernelContext& ctx) { FullMatchWith(ctx, CompileInput(ctx)); }

void Replace(KernelContext& ctx) {
  ReplaceWith(ctx, CompileInput(ctx), ctx.input(2).scalar<TString>("rewrite"));
}

class StaticRegex : public Kernel {
 public:
  explicit StaticRegex(KernelSetup& setup)
      : program_(regex::Compile(setup.attrs().GetString("pattern"))) {}

  void Compute(KernelContext& ctx) override {
    if (ctx.output_type(0) == DType::kBool) return FullMatchWith(ctx, program_);
    ReplaceWith(ctx, program_, ctx.attrs().GetString("rewrite"));
  }

 private:
  const regex::Program program_;
};

}  // namespace

TFC_KERNELS(string, regex) {
  TFC_KERNEL(RegexFullMatch, FullMatch);
  TFC_KERNEL(RegexReplace, Replace);
  TFC_KERNEL(StaticRegexFullMatch, Make<StaticRegex>);
  TFC_KERNEL(StaticRegexReplace, Make<StaticRegex>);
}

}  // namespace tfcore
