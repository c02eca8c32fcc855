# frozen_string_literal: true

# The same jobs for Sidekiq. Run with arguments, it enqueues one: NAME TROUBLE DELAY.

require 'sidekiq'

Sidekiq.options[:poll_interval_average] = 0.2

# Notes its attempts in a list.
class Work
  include Sidekiq::Worker
  sidekiq_retry_in { 1 }

  def perform(name, trouble)
    store = Redis.new(url: ENV.fetch('NOTES_URL'))
    attempts = store.rpush("attempts:#{name}", Time.now.to_f)
    raise 'it was told to fail' if attempts == 1 && trouble == 'fail'

    sleep 600 if attempts == 1 && trouble == 'hang'
    sleep 0.1 if trouble == 'slow'
    store.sadd('done', name)
  end
end

ARGV.each_slice(3) { |name, trouble, delay| Work.perform_in(delay.to_f, name, trouble) } if $PROGRAM_NAME == __FILE__
