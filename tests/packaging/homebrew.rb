# Runs a formula's install and test blocks without Homebrew: ruby homebrew.rb FORMULA OS CPU PREFIX.
# It has only the calls that Learner's formula makes, each behaving as in Homebrew's formula.rb,
# extend/pathname.rb and formula_assertions.rb. Any other call is a NoMethodError.
require "digest"
require "fileutils"
require "json"
require "minitest"
require "pathname"
require "tmpdir"
require "uri"

FORMULA, SYSTEM, PROCESSOR, PREFIX = ARGV

class Pathname
  def install(*sources)
    mkpath
    each_pair(sources) { |source, name| FileUtils.mv source, self/name }
  end

  def install_symlink(*sources)
    each_pair(sources) do |source, name|
      FileUtils.ln_sf Pathname(source).expand_path(self).relative_path_from(self), self/name
    end
  end

  private

  def each_pair(sources, &block)
    sources.each do |source|
      raise "nothing to install" if source.empty?

      (source.is_a?(Hash) ? source : Array(source).to_h { [_1, File.basename(_1)] }).each(&block)
    end
  end
end

class Formula
  include Minitest::Assertions
  attr_accessor :assertions, :testpath

  class << self
    %i[desc homepage version license url sha256].each do |name|
      define_method(name) { |value = nil| value ? (@facts ||= {})[name] = value : @facts[name] }
    end
    %w[macos linux arm intel].each do |name|
      define_method("on_#{name}") { |&block| block.call if [SYSTEM, PROCESSOR].include?(name) }
    end
    def bottle = nil
    def depends_on(requirement) = abort("needs #{requirement}")
    def test(&block) = define_method(:test, &block)
  end

  {
    bin: "bin", man1: "share/man/man1", doc: "share/doc/learner",
    bash_completion: "etc/bash_completion.d", zsh_completion: "share/zsh/site-functions",
    fish_completion: "share/fish/vendor_completions.d"
  }.each { |name, folder| define_method(name) { Pathname(PREFIX)/folder } }

  def version = self.class.version
  def system(*command) = Kernel.system(*command.map(&:to_s), exception: true)
  def shell_output(command) = pipe_output(command, "", 0)

  def pipe_output(command, input, status)
    output = IO.popen(command, "w+") do |pipe|
      pipe.write input
      pipe.close_write
      pipe.read
    end
    assert_equal status, $?.exitstatus
    output
  end
end

load FORMULA
formula = Learner.new
formula.assertions = 0
archive = URI::DEFAULT_PARSER.unescape(URI(Learner.url).path)
abort "wrong checksum" if Digest::SHA256.file(archive).hexdigest != Learner.sha256
Dir.mktmpdir do |folder|
  formula.system "tar", "-xf", archive, "-C", folder, "--strip-components=1"
  Dir.chdir(folder) { formula.install }
end
Dir.mktmpdir do |folder|
  formula.testpath = Pathname(ENV["HOME"] = folder)
  Dir.chdir(folder) { formula.test }
end
puts formula.caveats, "#{formula.assertions} assertions"
